const MODIFIER = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|ScrollLock|Fn)$/;
const KINDS = {
  erase: /^(Backspace|Delete)$/,
  navigation: /^(Arrow.+|Home|End|Page.+|Tab)$/,
  unnamed: /^(Unidentified|Process)?$/,
  space: /^(\s|Enter)$/,
  letter: /^[\p{L}\p{M}]$/u,
  digit: /^\p{N}$/u,
  symbol: /^(.|Dead)$/u,
};

// Null for a modifier, so that a capital letter costs one keystroke on any keyboard.
export function kindOfKey(event) {
  const key = event.key ?? "";
  if (MODIFIER.test(key)) return null;
  // Windows reports AltGr as Control and Alt together.
  const shortcut = event.metaKey || (event.ctrlKey && !event.altKey && !event.getModifierState("AltGraph"));
  if (shortcut && key.length === 1) return "command";
  return Object.keys(KINDS).find((kind) => KINDS[kind].test(key)) ?? "command";
}
