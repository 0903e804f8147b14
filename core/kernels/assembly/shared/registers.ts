/**
 * The same constant, which V8 then keeps in a register. One that it knows, it builds anew in each round of a loop.
 * `address` is any but 0.
 */
export function held(constant: v128, address: usize): v128 {
  return v128.or(constant, i32x4.splat(i32(address === 0)));
}
