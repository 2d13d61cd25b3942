// The content that both versions share.

const MOVEMENTS = ["bend", "twist", "reach", "arch", "sway"];

/**
 * The order in which one client meets the movements.
 * @param {number | string} seed
 */
export function shuffledMovements(seed) {
  let hash = 0;
  for (const character of String(seed)) hash = (hash * 31 + character.charCodeAt(0)) % 1000003;
  const left = [...MOVEMENTS];
  const order = [];
  while (left.length > 0) {
    const choices = left.length;
    order.push(...left.splice(hash % choices, 1));
    hash = Math.floor(hash / choices);
  }
  return order;
}
