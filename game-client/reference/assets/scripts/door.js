// Loads the page again if its address lacks something that this browser has stored: the secret, or
// the credential of the player that this window's codex shows. It is no module, so that it runs
// before anything is drawn.

{
  const address = new URL(location.href);
  const stored = {
    secret: localStorage.getItem(document.currentScript.dataset.name),
    credential: address.pathname.startsWith("/codex") && sessionStorage.getItem("credential"),
  };
  const missing = Object.entries(stored)
    .filter(([name, value]) => value && value !== address.searchParams.get(name));
  for (const [name, value] of missing) address.searchParams.set(name, value);
  if (missing.length > 0) location.replace(address);
}
