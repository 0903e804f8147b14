import { parseSync } from '@swc/core';

function collectLeadingSpreads(node, positions) {
  if (node.type === 'ObjectExpression' && node.properties.length > 1 && node.properties[0].type === 'SpreadElement')
    positions.push(node.properties[0].spread.start);
  for (const child of Object.values(node)) {
    if (typeof child === 'object' && child !== null) collectLeadingSpreads(child, positions);
  }
  return positions;
}

/**
 * On Node 20, `{ ...a, b }` gives each object a hidden class of its own if `a` lacks `b`. That takes twenty times as
 * long, and V8 throws away the optimized code that meets one. A leading `...null` means nothing, and avoids it.
 */
export function withStableShapes(code) {
  const bytes = Buffer.from(code);
  // Spans count bytes from an arbitrary start, which the empty statement gives away.
  const program = parseSync(`;${code}`.replace(/^;#!/, ';//'), { syntax: 'ecmascript', target: 'esnext' });
  const positions = collectLeadingSpreads(program, []).map((position) => position - program.span.start - 1);
  const cuts = [0, ...positions.sort((a, b) => a - b)];
  return cuts.map((start, i) => bytes.toString('utf8', start, cuts[i + 1])).join('...null,');
}
