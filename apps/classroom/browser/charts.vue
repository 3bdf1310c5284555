<template>
  <div class="ng-charts">
    <figure v-for="(chart, position) in charts" class="ng-card">
      <h3>{{ chart.title }}</h3>
      <p class="ng-key">
        <span v-for="key in chart.legend"><i :class="`ng-${key.shape}`" :style="{ color: key.colour }"></i>{{ key.label }}</span>
      </p>
      <div class="ng-plot"><canvas :data-picture="`chart ${position}`" role="img" :aria-label="chart.title"></canvas></div>
    </figure>
  </div>
</template>
