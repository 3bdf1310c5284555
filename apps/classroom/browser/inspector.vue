<template>
  <div class="ng-contents">
    <header class="ng-row ng-wrap">
      <h3 class="ng-clip">{{ found.name }} <small v-if="found.absent">absent</small></h3>
      <button v-for="[action, words] in found.buttons" type="button" class="ng-small" :class="{ 'ng-primary': action === found.linking }" @click="act([action, found.agent])">{{ words }}</button>
      <button type="button" class="ng-small" @click="act(['inspect', ''])">Close</button>
    </header>
    <div class="ng-stack">
      <dl class="ng-facts">
        <template v-for="[name, value] in found.facts"><dt>{{ name }}</dt><dd>{{ value }}</dd></template>
      </dl>
      <small class="ng-neighbours" :class="{ 'ng-prompt': found.linking }">{{ found.neighbours }}</small>
    </div>
    <figure>
      <p class="ng-key">
        <span v-for="key in found.legend"><i :class="`ng-${key.shape}`" :style="{ color: key.colour }"></i>{{ key.label }}</span>
      </p>
      <div class="ng-plot"><canvas data-picture="cost" role="img" aria-label="Its cost curve"></canvas></div>
    </figure>
    <p v-if="found.score" class="ng-score">{{ found.score }}</p>
  </div>
</template>
