type FormControl = HTMLInputElement | HTMLSelectElement;

/**
 * Persist the value of `control` in localStorage, and call `applyValue` now and on each change.
 * The control's `name` and option values are stored data: renaming one resets users' settings.
 */
export function persistSetting(
  control: FormControl,
  applyValue: () => void = () => undefined,
): void {
  const storageKey = `doslova:setting:${control.name}`;
  control.value = localStorage.getItem(storageKey) ?? control.value;
  control.addEventListener("input", () => {
    applyValue();
    localStorage.setItem(storageKey, control.value);
  });
  applyValue();
}
