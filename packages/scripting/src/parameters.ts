import { parameter } from '@cinnabar/config';

export const busyReplyThreshold = parameter.integer({
  name: 'busy-reply-threshold',
  aliases: ['lua-time-limit'],
  default: 5000,
  summary: 'Milliseconds that a script may run before other clients are told BUSY.',
});
