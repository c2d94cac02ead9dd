/** A function from values to pixels, with round `ticks`. */
export function linearScale([least, most], [from, to], wanted = 5) {
  const scale = (value) => from + ((value - least) / (most - least)) * (to - from);
  const rough = (most - least) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  scale.ticks = [];
  for (let at = Math.ceil(least / step - 1e-9); at * step <= most + step * 1e-9; at++) {
    scale.ticks.push(at * step);
  }
  return scale;
}

export function wholeSteps(domain, range, wanted) {
  const scale = linearScale(domain, range, wanted);
  scale.ticks = scale.ticks.filter(Number.isInteger);
  return scale;
}

export function logScale([least, most], range) {
  const [low, high] = [Math.floor(Math.log10(least) - 0.1), Math.ceil(Math.log10(most) + 0.1)];
  const powers = linearScale([low, high], range, Math.min(high - low, 5));
  const scale = (value) => powers(Math.log10(value));
  scale.ticks = powers.ticks.map((power) => 10 ** power);
  return scale;
}

/** A log scale has no zero, so what is free gets a tick of its own, a decade lower. */
export function priceAxis(all, title, tick) {
  const prices = all.filter((price) => price > 0);
  const free = prices.length < all.length && 10 ** Math.floor(Math.log10(Math.min(...prices)) - 1);
  return {
    domain: [free ? 2 * free : Math.min(...prices), Math.max(...prices)],
    scale: logScale,
    title,
    tick: (price) => tick(free && price < 2 * free ? 0 : price),
    placeOf: (price) => price || free,
  };
}

/** The part of 0 to 1 that holds some shares, with a margin. */
export function shareDomain(shares) {
  const [least, most] = [Math.min(...shares), Math.max(...shares)];
  const margin = Math.max((most - least) * 0.1, 0.005);
  return [Math.max(0, least - margin), Math.min(1, most + margin)];
}

export function shareTick(share) {
  return `${Number((100 * share).toFixed(2))}%`;
}
