const ABSENT = "–";

export function count(number) {
  return number.toLocaleString("en-US");
}

export function counted(number, noun, plural = `${noun}s`) {
  return `${count(number)} ${number === 1 ? noun : plural}`;
}

export function decimal(value, digits = 3) {
  return value == null ? ABSENT : value.toFixed(digits);
}

export function percent(share, digits = 1) {
  return share == null ? ABSENT : `${(100 * share).toFixed(digits)}%`;
}

/** A difference of shares, in points and with its sign. */
export function points(difference) {
  return `${difference < 0 ? "−" : "+"}${Math.abs(100 * difference).toFixed(1)}`;
}

export function signed(difference) {
  return `${difference < 0 ? "−" : "+"}${Math.abs(difference).toFixed(3)}`;
}

export function pValue(p) {
  return p < 0.001 ? "< 0.001" : p.toFixed(3);
}

export function duration(seconds) {
  if (seconds == null) return ABSENT;
  const units = [
    [86400, "d"],
    [3600, "h"],
    [60, "min"],
    [1, "s"],
    [1e-3, "ms"],
  ];
  const [size, unit] = units.find(([least]) => seconds >= least) ?? [1e-6, "µs"];
  return seconds === 0 ? "0 s" : `${Number((seconds / size).toPrecision(3))} ${unit}`;
}

export function dollars(amount) {
  if (amount == null) return ABSENT;
  return amount === 0
    ? "free"
    : `$${amount >= 1 ? amount.toFixed(2) : Number(amount.toPrecision(2))}`;
}

export function moment(time) {
  return time.slice(0, 16).replace("T", " ");
}

export function shortened(text, most) {
  if (text.length <= most) return text;
  return `${[...text.slice(0, most)].slice(0, -1).join("")}…`;
}
