/** Each folder, and the folders that it may import. */
const layers = {
  core: [],
  catalyst: ['core'],
  sources: ['core', 'catalyst'],
  runtime: ['core', 'catalyst'],
  dataframe: ['core', 'catalyst', 'sources', 'runtime'],
  cli: ['core', 'catalyst', 'sources', 'runtime', 'dataframe'],
};
const folders = [...Object.keys(layers), 'bench', 'examples', 'test'];
const tests = '\\.test\\.ts$';

module.exports = {
  forbidden: [
    ...Object.entries(layers).map(([layer, below]) => ({
      name: `${layer}-imports-downwards`,
      severity: 'error',
      from: { path: `^${layer}/`, pathNot: tests },
      to: { path: `^(${folders.join('|')})/`, pathNot: `^(${[layer, ...below].join('|')})/` },
    })),
    {
      name: 'sources-use-the-public-contract',
      severity: 'error',
      from: { path: '^sources/', pathNot: tests },
      to: {
        path: '^(core|catalyst)/',
        pathNot: '^(core/connector/index|catalyst/index|core/kernels/generated/.*)\\.ts$',
      },
    },
    {
      name: 'no-development-dependencies',
      severity: 'error',
      from: { pathNot: [tests, '^core/kernels/build\\.js$', '^test/'] },
      to: { dependencyTypes: ['npm-dev'], dependencyTypesNot: ['npm-peer'] },
    },
  ],
  options: { parser: 'swc', doNotFollow: { path: 'node_modules' }, exclude: { path: '^core/kernels/assembly/' } },
};
