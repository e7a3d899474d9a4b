import type { CommandName, Commands } from "./command-registry";

// No shortcut may type a character: Alt with a letter does on a Mac, and Ctrl+Alt is AltGr.
const GLOBAL_SHORTCUTS: Record<string, CommandName> = {
  Escape: "toggle-playback",
  "Alt+ArrowUp": "skip-backward",
  "Alt+ArrowDown": "skip-forward",
  "Alt+PageUp": "increase-speed",
  "Alt+PageDown": "decrease-speed",
  F8: "next-uncertain",
  "Shift+F8": "previous-uncertain",
  F2: "toggle-word-panel",
  "Shift+F2": "open-speakers",
  F7: "split-segment",
  "Shift+F7": "join-segments",
  "Shift+F4": "open-timing",
  // The browser's built-in search finds only the lines in the viewport.
  "Mod+f": "open-find",
};
/** A plain Enter on a focused control activates that control instead. */
const ENTER_SHORTCUTS: Record<string, CommandName> = {
  Enter: "primary-action",
  "Mod+Enter": "save-and-confirm",
  "Shift+Enter": "replay-selection",
  "Alt+Enter": "toggle-loop",
};
/** Active only while neither the transcript nor a control has the focus. */
const CHARACTER_SHORTCUTS: Record<string, CommandName> = {
  " ": "toggle-playback",
  "?": "open-help",
  "Shift+?": "open-help",
};
const REPEATABLE_COMMANDS: CommandName[] = ["skip-backward", "skip-forward"];

export const IS_APPLE_PLATFORM = /Mac|iPhone|iPad/.test(navigator.userAgent);

function getShortcutName({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  const [modKey, otherKey] = IS_APPLE_PLATFORM ? [metaKey, ctrlKey] : [ctrlKey, metaKey];
  return [otherKey && "Other", modKey && "Mod", altKey && "Alt", shiftKey && "Shift", key]
    .filter(Boolean)
    .join("+");
}

/** Run the command that `event` is bound to, and return whether there is one. */
export function handleShortcut(commands: Commands, event: KeyboardEvent): boolean {
  const { target } = event;
  if (event.defaultPrevented || event.isComposing || !(target instanceof HTMLElement)) return false;
  if (document.querySelector("dialog[open], #tools.open")) return false;
  if (target.matches("input:not([type=range])")) return false;
  if (target.matches("select") && event.key.startsWith("Arrow")) return false;

  const shortcut = getShortcutName(event);
  const isOnControl = target.matches("a, button, select");
  // Without an operation to undo, the key undoes typing.
  const canUndoOperation = !!document.querySelector("[data-command=undo-operation]:not([hidden])");
  const commandName =
    (shortcut === "Mod+z" && canUndoOperation && !target.matches("textarea")
      ? "undo-operation"
      : undefined) ??
    GLOBAL_SHORTCUTS[shortcut] ??
    (isOnControl && shortcut === "Enter" ? undefined : ENTER_SHORTCUTS[shortcut]) ??
    (isOnControl || target.isContentEditable ? undefined : CHARACTER_SHORTCUTS[shortcut]);
  if (!commandName) return false;
  event.preventDefault();
  if (!event.repeat || REPEATABLE_COMMANDS.includes(commandName)) commands[commandName]();
  return true;
}
