import { inspect } from 'node:util';
import type { Example, SqlFunction } from '../../catalyst/functions/definition.ts';
import { toSql } from '../../catalyst/functions/example-text.ts';
import { builtInFunctions } from '../../catalyst/functions/registry.ts';
import { acceptedName, type Parameter } from '../../catalyst/functions/signature.ts';
import { sqlTypeName } from '../../core/types.ts';

const INTRODUCTION = `# Functions

\`npm run docs:functions\` writes this page from the records in \`catalyst/functions\`. Every example runs as a test, and shows its
result as JavaScript gets it. An argument in brackets may be left out. In a DataFrame, a function's name is in camel case.
`;

const SECTIONS: Record<SqlFunction['kind'], string> = {
  scalar: '## Scalar functions and operators',
  aggregate: '## Aggregate functions\n\nIn an example, an array stands for the rows of a column.',
  window:
    '## Window functions\n\nIn an example, an array stands for the rows of a column, and a result is given for each.',
};

function parameterText({ name, accepts, optional, default: usual }: Parameter): string {
  const text = `${name}: ${acceptedName(accepts)}`;
  return optional || usual ? `[${text}]` : text;
}

function signatureText({ name, signature: { args, rest, returns } }: SqlFunction): string {
  const parameters = [...args.map(parameterText), ...(rest ? [`...${parameterText(rest)}`] : [])];
  return `${name}(${parameters.join(', ')})${typeof returns === 'object' ? `: ${sqlTypeName(returns)}` : ''}`;
}

function exampleText(name: string, example: Example): string {
  const outcome =
    'fails' in example
      ? `fails with ${example.fails}`
      : inspect(example.gives, { breakLength: Infinity, compact: true, depth: null });
  const order = example.orderBy ? ` OVER (ORDER BY ${toSql(example.orderBy)})` : '';
  return `${name}(${example.args.map(toSql).join(', ')})${order} -- ${outcome}`;
}

function entryText(definition: SqlFunction): string {
  const { name, aliases = [], doc, examples = [] } = definition;
  const heading = [name, ...aliases].map((each) => `\`${each}\``).join(', ');
  const code = examples.map((example) => exampleText(name, example)).join('\n');
  return `### ${heading}\n\n\`${signatureText(definition)}\`\n\n${doc}\n\n\`\`\`sql\n${code}\n\`\`\`\n`;
}

/** docs/sql/functions.md */
export function functionReference(): string {
  const documented = builtInFunctions()
    .filter(({ doc }) => doc)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const sections = Object.entries(SECTIONS).flatMap(([kind, heading]) => [
    `${heading}\n`,
    ...documented.filter((definition) => definition.kind === kind).map(entryText),
  ]);
  return [INTRODUCTION, ...sections].join('\n');
}
