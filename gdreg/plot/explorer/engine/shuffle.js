// The order of the rows in each epoch, as descent/loop.py has it from NumPy.
//
// A list of the orders would outgrow the page after a few dozen epochs of 1,600 rows. So Python
// supplies the state of its seeded generator, a PCG64, and the page draws the same numbers from it.

function* randomWords({ state, increment }) {
  [state, increment] = [BigInt(state), BigInt(increment)];
  while (true) {
    state = BigInt.asUintN(128, state * 0x2360ed051fc65da44385df649fccf645n + increment);
    const [folded, turn] = [BigInt.asUintN(64, (state >> 64n) ^ state), state >> 122n];
    const output = (folded >> turn) | (folded << (64n - turn));
    yield Number(BigInt.asUintN(32, output));
    yield Number(BigInt.asUintN(32, output >> 32n));
  }
}

// Fisher and Yates's shuffle. A draw is cut to the bits that it needs, and redrawn if too large.
function permutation(m, words) {
  const order = new Uint32Array(m).map((_, i) => i);
  for (let i = m - 1; i > 0; i--) {
    let k;
    do k = words.next().value & (0xffffffff >>> Math.clz32(i));
    while (k > i);
    [order[i], order[k]] = [order[k], order[i]];
  }
  return order;
}

// Returns a function from an epoch to its order. Every run shares the orders, so they are kept.
function rowOrders(m, generator) {
  const [words, orders] = [randomWords(generator), []];
  return (epoch) => {
    while (orders.length <= epoch) orders.push(permutation(m, words));
    return orders[epoch];
  };
}
