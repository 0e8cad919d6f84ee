// Numbers as text, and text as numbers.

const rounded = (value, digits) => Number(value.toPrecision(digits));

// To so many significant digits, with an exponent only if it is very large or very small.
function written(value, digits = 3) {
  const near = rounded(value, digits);
  const size = Math.abs(near);
  const text = size && (size < 1e-4 || size >= 1e6) ? near.toExponential() : String(near);
  return text.replace("e+", "e");
}

// With enough digits to show which side of `other` it is on.
function writtenApart(value, other) {
  let digits = 3;
  while (digits < 17 && Math.sign(rounded(value, digits) - other) !== Math.sign(value - other)) {
    digits += 1;
  }
  return written(value, digits);
}

const grouped = (value) => (value < 1e9 ? value.toLocaleString("en-US") : written(value, 2));
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${written(100 * share, 2)}%`;

function roundUp(count, digits) {
  const unit = 10 ** Math.max(Math.floor(Math.log10(count)) + 1 - digits, 0);
  return Math.ceil(count / unit) * unit;
}

// NaN unless the whole text is one number. A comma is read only where it can mean one thing.
function readNumber(text, whole = false) {
  text = text.trim().replaceAll("−", "-");
  const mayBeThousands = /^[1-9]\d{0,2}(,\d{3})+$/.test(text);
  if (mayBeThousands && whole) text = text.replaceAll(",", "");
  if (!mayBeThousands) text = text.replace(",", ".");
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN;
}

// Each of `digits` times each power of ten, from `low` to `high`.
function roundNumbers(low, high, digits = [1, 2, 5]) {
  const numbers = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high) + 1e-9; power++) {
    numbers.push(...digits.map((digit) => Number(`${digit}e${power}`)));
  }
  return numbers.filter((number) => number >= low && number <= high);
}
