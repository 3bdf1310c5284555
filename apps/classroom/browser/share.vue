<template>
  <div class="ng-stack">
    <div v-if="query" class="ng-control">
      <b>Link</b>
      <input type="text" aria-label="Link" readonly :value="`${address}?${query}`" @focus="$event.target.select()" />
      <small>{{ note }}</small>
    </div>
    <div class="ng-control">
      <button type="button" @click="fetch('experiment')">Download the experiment</button>
      <small><code>netgames run</code> repeats this run from it exactly, with every change that you made on the way.</small>
    </div>
    <div class="ng-control">
      <button type="button" @click="fetch('series')">Download the series</button>
      <small>The numbers behind the charts, as CSV.</small>
    </div>
    <div class="ng-control">
      <button type="button" @click="fetch('figure')">Download the figure</button>
      <small>The run beside its theory, as PNG.</small>
    </div>
  </div>
</template>

<script>
export default {
  data: () => ({ address: location.origin + location.pathname }),
  watch: {
    file({ name, content }) {
      const href = URL.createObjectURL(new Blob([content]));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    },
  },
};
</script>
