<template>
  <div class="ng-stack">
    <header>
      <p class="ng-eyebrow">{{ lesson.title }}</p>
      <h2 class="ng-question">{{ lesson.question }}</h2>
    </header>
    <p v-if="lesson.setting">{{ lesson.setting }}</p>
    <ol class="ng-try ng-stack" aria-label="Things to try">
      <li v-for="step in lesson.attempt">{{ step }}</li>
    </ol>
  </div>
</template>
