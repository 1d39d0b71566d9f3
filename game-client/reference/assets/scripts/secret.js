// Takes the game's secret and the player's credential out of the page's address, and stores them for
// door.js. The credential is stored for this window alone, and a page acts for the player it shows.

/** The start of a secret is public, and door.js asks for it by that. */
const NAME_LENGTH = 10;

const address = new URL(location.href);
const secret = address.searchParams.get("secret");
let credential = address.searchParams.get("credential");

try {
  localStorage.setItem(secret.slice(0, NAME_LENGTH), secret);
  if (credential) setCredential(credential);
  address.searchParams.delete("credential");
  if (!("showsSecret" in document.documentElement.dataset)) address.searchParams.delete("secret");
  history.replaceState(history.state, "", address);
} catch {
  // A browser that stores nothing needs the secret in the address to load the page again.
}

/** @param {string} value Empty for the local player. */
export function setCredential(value) {
  credential = value;
  sessionStorage.setItem("credential", value);
}

/**
 * Every request to the game must go to such an address.
 * @param {string} path
 * @returns {string}
 */
export function withSecret(path) {
  const address = new URL(path, location.href);
  address.searchParams.set("secret", secret);
  if (credential && address.pathname.startsWith("/codex")) {
    address.searchParams.set("credential", credential);
  }
  return address.href;
}

// A link gets the secret only as it is followed, so that a copied link gives nothing away.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (link?.origin !== location.origin || event.defaultPrevented) return;
  if (link.getAttribute("href").startsWith("#")) return;
  if (elsewhere && !link.hasAttribute("download")) return;
  event.preventDefault();
  location.assign(withSecret(link.href));
});
