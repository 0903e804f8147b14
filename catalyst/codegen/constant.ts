import { internalError } from '../../core/errors.ts';
import { withArena } from '../../core/memory/arena.ts';
import { Scratch } from '../../core/memory/scratch.ts';
import type { Value } from '../../core/values/value.ts';
import { I32 } from '../../core/wasm/binary.ts';
import { compileKernel, type Kernel } from '../../core/wasm/kernel.ts';
import type { Attribute, Expression } from '../expressions/expression.ts';
import { Allocator } from './allocator.ts';
import { Evaluator } from './evaluator.ts';
import { boxReader, hostFrame, storeBox } from './host-call.ts';
import { cachedByShape } from './kernel-cache.ts';
import { Program } from './program.ts';

interface Context {
  readonly literals: number;
  readonly scratch: Scratch;
}

function compile(program: Program): Kernel<Context> {
  const read = (column: Attribute): never => {
    throw internalError({ detail: `A constant uses the column ${column.name}` });
  };
  return compileKernel<Context>('constant', (g, bind) => {
    const literals = bind(I32, (context) => context.literals);
    const allocator = new Allocator(bind(I32, (context) => context.scratch.handle));
    storeBox(
      g.i32(hostFrame()),
      new Evaluator({ program, literals, allocator }, { read }).evaluate(program.expressions[0]),
    );
    return undefined;
  });
}

/** The value of an expression that uses no column, computed by the same generated code as any other. */
export function evaluateConstant(expression: Expression, timeZone: string): Value {
  if (expression.kind === 'literal') return expression.value;
  const program = new Program([expression], timeZone);
  const kernel = cachedByShape(`constant ${program.shape}`, () => compile(program));
  return withArena((arena) => {
    kernel({ literals: program.storeLiterals(arena), scratch: new Scratch(arena) });
    return boxReader(expression.type)(hostFrame());
  });
}
