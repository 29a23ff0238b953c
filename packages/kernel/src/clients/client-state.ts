export const enum ClientState {
  /** Its requests run as they arrive. */
  Ready,
  /** Its command is waiting for something, such as a key. */
  Blocked,
  /** Its command is part-way through, and has the server to itself. */
  Suspended,
  /** Its next request may not start yet. */
  Postponed,
  /** It gets the replies that it is owed, and nothing more of its input is run. */
  Closing,
  Closed,
}
