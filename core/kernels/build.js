// Compiles each assembly/NAME.ts into generated/NAME.ts, a typed module that holds the WebAssembly.
// Files in folders below assembly/ are only imported by others.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
const sourceDir = join(here, 'assembly');
const outputDir = join(here, 'generated');

const FLAGS = [
  ...['-O3', '--runtime', 'stub', '--noAssert', '--use', 'abort=', '--enable', 'simd,threads', '--debug'],
  ...['--importMemory', '--noExportMemory', '--sharedMemory', '--initialMemory', '1', '--maximumMemory', '65535'],
];
const MACHINE_TYPES = { i64: 'i64', u64: 'i64', f64: 'f64', void: undefined };

const machineType = (type) => (type in MACHINE_TYPES ? MACHINE_TYPES[type] : 'i32');
const jsType = (type) => (type === 'void' ? 'void' : machineType(type) === 'i64' ? 'bigint' : 'number');

async function compile(file) {
  const { default: asc } = await import('assemblyscript/asc');
  const outputs = {};
  const { error, stderr } = await asc.main([file, '--baseDir', sourceDir, ...FLAGS, '-o', 'wasm', '-t', 'text.wat'], {
    writeFile: (name, contents) => {
      outputs[name] = contents;
    },
  });
  if (error) throw new Error(stderr.toString());
  // The heap belongs to the engine's allocator: static data or a second allocator would overwrite live values.
  if (/\(data |memory\.grow/.test(outputs['text.wat'])) throw new Error(`${file} uses static data or allocates.`);
  return outputs.wasm;
}

function exportsOf(source) {
  return [...source.matchAll(/^export function (\w+)\(([^)]*)\): (\w+)/gm)].map(([, name, params, result]) => ({
    name,
    params: [...params.matchAll(/(\w+): (\w+)/g)].map(([, param, type]) => ({ param, type })),
    result,
  }));
}

function moduleText(file, wasm, kernels) {
  const library = `${file.replace('.ts', '').replace(/-(.)/g, (_, letter) => letter.toUpperCase())}Kernels`;
  const method = ({ name, params, result }) =>
    `  ${name}(${params.map(({ param, type }) => `${param}: ${jsType(type)}`).join(', ')}): ${jsType(result)};`;
  const signature = ({ name, params, result }) =>
    `  ${name}: [${JSON.stringify(params.map(({ type }) => machineType(type)))}, ${JSON.stringify(machineType(result))}],`;
  return `// Generated from assembly/${file} by build.js.
import { defineKernelLibrary } from '../library.ts';

export interface Functions {
${kernels.map(method).join('\n')}
}

const signatures = {
${kernels.map(signature).join('\n')}
} as const;

export const ${library} = defineKernelLibrary<Functions, typeof signatures>('${Buffer.from(wasm).toString('base64')}', signatures);
`;
}

const modified = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);
const sources = readdirSync(sourceDir, { recursive: true }).filter((file) => file.endsWith('.ts'));
const isLibrary = (file) => !/[\\/]/.test(file);
const sharedChange = Math.max(
  modified(join(here, 'build.js')),
  ...sources.filter((file) => !isLibrary(file)).map((file) => modified(join(sourceDir, file))),
);

mkdirSync(outputDir, { recursive: true });
for (const file of sources.filter(isLibrary)) {
  const [source, output] = [join(sourceDir, file), join(outputDir, file)];
  if (modified(output) > Math.max(modified(source), sharedChange)) continue;
  writeFileSync(output, moduleText(file, await compile(file), exportsOf(readFileSync(source, 'utf8'))));
}
