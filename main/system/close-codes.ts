/** WebSocket's close codes (RFC 6455, 7.4.1). `none` and `abnormal` are only reported, and never sent. */
export const CLOSE = {
  normal: 1000,
  goingAway: 1001,
  protocolError: 1002,
  unsupportedData: 1003,
  none: 1005,
  abnormal: 1006,
} as const;

/** How long a peer has to answer a close, before its socket is dropped. */
export const CLOSE_HANDSHAKE_MS = 1000;
