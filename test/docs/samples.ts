/** Turns the code samples of a page into one program. */

const FENCE = /^```(ts|js|sql)\n(.*?)^```/gms;
const IMPORT = /^import \{([^}]*)\} from ('[^']+');.*\n/gm;

/** A URL in a string. */
const NAMES_A_SERVER = /^(?:(?!\/\/ ).)*'\w+:\/\//m;

/** A JavaScript sample is a file, which its first line names. */
const FILE_NAME = /^\/\/ (\S+\.js)\n/;

/** What every page may take for granted. */
const PRELUDE = `import { Quern } from 'quern';
import { runScript } from './tables.ts';
const quern = new Quern();
`;

/** A sample sees the variables of those before it, and may hide them. One that needs a server is only type-checked. */
function programOf(samples: readonly string[]): string {
  const imports = samples
    .flatMap((sample) => [...sample.matchAll(IMPORT)])
    .flatMap(([, names, from]) => names.match(/\w[^,\n]*\w|\w/g).map((name) => `import { ${name} } from ${from};\n`));
  const body = samples.reduceRight((later, sample) => {
    const code = sample.replace(IMPORT, '');
    return NAMES_A_SERVER.test(code) ? `async () => {\n${code}};\n${later}` : `{\n${code}${later}}\n`;
  }, '');
  return [...new Set(imports), body].join('');
}

/** The files that make up the page's program, by name. */
export function filesOf(name: string, page: string): [name: string, content: string][] {
  const samples = [PRELUDE];
  const files: [string, string][] = [];
  for (const [, language, code] of page.matchAll(FENCE)) {
    const file = language === 'js' && FILE_NAME.exec(code)?.[1];
    if (file) files.push([file, code]);
    else samples.push(language === 'sql' ? `await runScript(quern, ${JSON.stringify(code)});\n` : code);
  }
  return samples.length > 1 ? [[`${name}.ts`, programOf(samples)], ...files] : [];
}
