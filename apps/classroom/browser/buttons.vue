<template>
  <div :class="look">
    <button v-for="button in buttons" type="button" :aria-pressed="button.pressed" @click="act(button.action)">
      {{ button.label }}
    </button>
  </div>
</template>
