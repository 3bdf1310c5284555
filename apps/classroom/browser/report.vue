<template>
  <div class="ng-stack">
    <section v-for="block in blocks" class="ng-block">
      <div v-if="block.title" class="ng-row ng-spread">
        <h3>{{ block.title }}</h3>
        <span v-if="block.verdict" :class="['ng-verdict', `ng-${block.verdict}`]">{{ block.verdict }}</span>
      </div>
      <details v-if="block.folded">
        <summary>What is going on?</summary>
        <p v-for="paragraph in block.folded">{{ paragraph }}</p>
      </details>
      <small v-if="block.note"><b v-if="block.value" class="ng-figure">{{ block.value }}</b> {{ block.note }}</small>
      <dl v-if="block.facts" class="ng-facts">
        <template v-for="[name, value] in block.facts"><dt>{{ name }}</dt><dd>{{ value }}</dd></template>
      </dl>
      <div v-if="block.ranking" class="ng-ranking">
        <template v-for="row in block.ranking">
          <a class="ng-clip" href="#" :title="row.name" @click.prevent="act(['inspect', row.agent])">{{ row.name }}</a>
          <i :style="{ width: `${100 * row.share}%` }"></i>
          <span>{{ row.value }}</span>
          <button v-if="row.button" type="button" class="ng-small" :aria-label="`${row.button} ${row.name}`" @click="act(['presence', row.agent])">
            {{ row.button }}
          </button>
          <span v-else></span>
        </template>
      </div>
    </section>
  </div>
</template>
