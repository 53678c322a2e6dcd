/** @file Light or dark. The page follows the system until the reader chooses. */

const THEME_KEY = "jitdis-theme";

/**
 * A page in a sandbox, as some bug trackers show attachments, may not use storage.
 * @param {(storage: Storage) => string | null | void} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function toggleTheme() {
  const { dataset } = document.documentElement;
  const theme = dataset.theme === "dark" ? "light" : "dark";
  dataset.theme = theme;
  withStorage((storage) => storage.setItem(THEME_KEY, theme));
}

export function startTheme() {
  const query = matchMedia("(prefers-color-scheme: dark)");
  const follow = () =>
    (document.documentElement.dataset.theme =
      withStorage((storage) => storage.getItem(THEME_KEY)) || (query.matches ? "dark" : "light"));
  query.addEventListener("change", follow);
  follow();
}
