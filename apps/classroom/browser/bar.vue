<template>
  <div class="ng-contents">
    <h1 class="ng-brand ng-row">
      <svg viewBox="0 0 26 26" aria-hidden="true">
        <path d="M6 19 13 6l8 12z" fill="none" stroke="#98a4b0" stroke-width="1.6" />
        <circle cx="13" cy="6" r="4.6" fill="#414487" />
        <circle cx="5.5" cy="19.5" r="4.2" fill="#21918c" />
        <circle cx="21" cy="18" r="3.8" fill="#9bd93c" />
      </svg>
      netgames
    </h1>
    <select class="ng-picker" aria-label="Lesson" :value="lesson" @change="act(['lesson', $event.target.value])">
      <optgroup v-for="[heading, entries] in lessons" :label="heading">
        <option v-for="[name, title] in entries" :value="name">{{ title }}</option>
      </optgroup>
    </select>
    <div class="ng-transport ng-row">
      <button type="button" :class="{ 'ng-primary': !playing }" @click="act(['play', ''])">
        <svg viewBox="0 0 12 12" aria-hidden="true"><path d="M2 .5v11L11.5 6z" /></svg>Play
      </button>
      <button type="button" :class="{ 'ng-primary': playing }" @click="act(['pause', ''])">
        <svg viewBox="0 0 12 12" aria-hidden="true"><path d="M2 1h3v10H2zM7 1h3v10H7z" /></svg>Pause
      </button>
      <button type="button" @click="act(['step', ''])">
        <svg viewBox="0 0 12 12" aria-hidden="true"><path d="M1 1v10l7-5zM8.5 1H11v10H8.5z" /></svg>Step
      </button>
      <button type="button" @click="act(['reset', ''])">
        <svg viewBox="0 0 12 12" aria-hidden="true"><path d="M11 1v10L4 6zM1 1h2.5v10H1z" /></svg>Reset
      </button>
    </div>
  </div>
</template>

<script>
const remember = (query) => query && history.replaceState(history.state, "", `?${query}`);
export default { watch: { query: { handler: remember, immediate: true } } };
</script>
