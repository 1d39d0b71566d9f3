// A WebSocket to the game that is open while the page is visible, and reconnects by itself.

import { withSecret } from "./secret.js";

const RECONNECT_DELAY_MS = 1000;

/**
 * @param {string} path
 * @param {(data: string) => void} onMessage
 * @param {() => void} [onDisconnect] Called whenever the connection is lost or cannot be made.
 * @returns {(data: string) => void} Sends a message, or drops it while disconnected.
 */
export function connect(path, onMessage, onDisconnect) {
  /** @type {WebSocket | null} */
  let socket = null;
  let reconnectTimer = 0;

  function close() {
    clearTimeout(reconnectTimer);
    if (socket) socket.onclose = null;
    socket?.close();
    socket = null;
  }

  function reopen() {
    close();
    if (document.hidden) return;
    socket = new WebSocket(withSecret(path).replace("http", "ws"));
    socket.onmessage = ({ data }) => onMessage(data);
    socket.onclose = () => {
      reconnectTimer = setTimeout(reopen, RECONNECT_DELAY_MS);
      onDisconnect?.();
    };
  }

  document.addEventListener("visibilitychange", reopen);
  reopen();
  return (data) => {
    if (socket?.readyState === WebSocket.OPEN) socket.send(data);
  };
}
