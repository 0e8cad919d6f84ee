// The address holds the view, after its #: whatever differs from the opening one. A view is
// { setting, pinned, step, hidden }, where `pinned` is another setting, or null.

function addressOf({ setting, pinned, step, hidden }, opening) {
  const entries = [];
  for (const [prefix, values] of [
    ["", setting],
    ["pin.", pinned ?? opening],
  ]) {
    for (const name of Object.keys(FIELDS)) {
      if (`${values[name]}` !== `${opening[name]}`) entries.push([prefix + name, values[name]]);
    }
  }
  if (pinned) entries.push(["pin", true]);
  if (step) entries.push(["step", step]);
  if (hidden) entries.push(["hide", true]);
  return `#${new URLSearchParams(entries)}`.replaceAll("%2C", ",");
}

// If any part of the address is damaged, none of it is trusted.
function viewAt(address, opening) {
  const openingView = { setting: opening, pinned: null, step: 0, hidden: false };
  const [own, pin, rest] = [{ ...opening }, { ...opening }, {}];
  const others = { pin: switchField(true), hide: switchField(true), step: FIELDS.steps };
  for (const [key, text] of new URLSearchParams(address.slice(1))) {
    const name = key.replace(/^pin\./, "");
    const fields = Object.hasOwn(others, key) ? others : FIELDS;
    const value = Object.hasOwn(fields, name) ? fields[name].read(text) : undefined;
    if (value === undefined) return openingView;
    if (fields === others) rest[name] = value;
    else if (name === key) own[name] = value;
    else pin[name] = value;
  }
  const [setting, pinned] = [consistent(own), rest.pin ? consistent(pin) : null];
  return { setting, pinned, step: Math.min(rest.step ?? 0, setting.steps), hidden: !!rest.hide };
}
