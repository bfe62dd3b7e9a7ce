// The visitor's token. The open tabs share it, and it is gone when the last one closes.

const KEY = `token ${location.pathname}`;
const otherTabs = new BroadcastChannel(KEY);

/** @returns {string | null} */
export function token() {
  return sessionStorage.getItem(KEY);
}

/**
 * @param {string | null} value null signs out
 * @returns {void}
 */
export function setToken(value) {
  keep(value);
  otherTabs.postMessage({ token: value });
}

/**
 * @param {() => void} changed is called when another tab has signed in or out, or has lent its token
 * @returns {void}
 */
export function shareToken(changed) {
  otherTabs.addEventListener("message", ({ data }) => {
    if (data.isAsking) {
      if (token()) otherTabs.postMessage({ token: token() });
    } else if (data.token !== token()) {
      keep(data.token);
      changed();
    }
  });
  if (!token()) otherTabs.postMessage({ isAsking: true });
}

/**
 * @param {string | null} value
 * @returns {void}
 */
function keep(value) {
  if (value === null) sessionStorage.removeItem(KEY);
  else sessionStorage.setItem(KEY, value);
}
