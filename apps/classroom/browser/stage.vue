<template>
  <div class="ng-contents">
    <p class="ng-key">
      <span v-for="key in legend"><i :class="`ng-${key.shape}`" :style="{ color: key.colour }"></i>{{ key.label }}</span>
    </p>
    <div v-if="message" ref="message" class="ng-message ng-row ng-spread" :role="message.is_error ? 'alert' : 'status'">
      <span>{{ message.text }}</span>
      <button type="button" class="ng-small" @click="act(['dismiss', ''])">Dismiss</button>
    </div>
    <div class="ng-network">
      <canvas data-picture="network" role="img" aria-label="The network" @click="act(['click', [$event.offsetX, $event.offsetY]])"></canvas>
      <p v-if="waiting" class="ng-preparing ng-card ng-row" role="status"><i></i>Getting this model ready…</p>
    </div>
  </div>
</template>

<script>
// On a phone, the control that caused a message may be a screen away from it.
function reveal() { this.$nextTick(() => this.$refs.message?.scrollIntoView({ block: "nearest" })); }
export default { watch: { "message.text": reveal } };
</script>
