<template>
  <div class="ng-fields">
    <template v-for="field in fields" :key="field.key">
      <h2 v-if="field.heading" class="ng-eyebrow ng-heading">{{ field.heading }}</h2>
      <div class="ng-control">
        <div v-if="field.kind !== 'button'" class="ng-row">
          <b>{{ field.label }}</b>
          <var v-if="field.symbol">{{ field.symbol }}</var>
          <span v-if="field.restarts" class="ng-restarts" title="Starts the run again">↺</span>
          <span v-if="field.stops" class="ng-value">{{ field.stops[drafts[field.key] ?? field.value][1] }}</span>
        </div>
        <input
          v-if="field.kind === 'slider'" type="range" :aria-label="field.label" min="0" :max="field.stops.length - 1"
          :value="drafts[field.key] ?? field.value" :aria-valuetext="field.stops[drafts[field.key] ?? field.value][1]"
          @input="drafts[field.key] = $event.target.value" @change="send(field, field.stops[$event.target.value][0])"
        />
        <select v-else-if="field.kind === 'menu'" :aria-label="field.label" :value="field.value" @change="send(field, $event.target.value)">
          <option v-for="[value, words] in field.options" :value="value">{{ words }}</option>
        </select>
        <input
          v-else-if="field.kind === 'box'" type="text" :aria-label="field.label" spellcheck="false" autocapitalize="off"
          :value="typed[field.key] ?? field.value" @input="typed[field.key] = $event.target.value"
          @change="send(field, $event.target.value)" @blur="delete typed[field.key]"
        />
        <button v-else-if="field.kind === 'button'" type="button" @click="send(field, field.value)">{{ field.label }}</button>
        <input v-else type="file" :aria-label="field.label" @change="upload(field, $event.target)" />
        <small v-if="field.help">{{ field.help }}</small>
      </div>
    </template>
  </div>
</template>

<script>
export default {
  // What is being dragged or typed, which gives way to Python's value once Python has answered.
  data: () => ({ drafts: {}, typed: {} }),
  watch: { actions() { this.drafts = {}; } },
  methods: {
    send(field, value) { this.act([field.key, value]); },
    async upload(field, input) {
      const [file] = input.files; // one byte past the limit is enough for Python to refuse it
      if (file) this.act([field.key, file.name], [await file.slice(0, field.limit + 1).arrayBuffer()]);
      input.value = "";
    },
  },
};
</script>
