import { TopologyError } from '@cinnabar/topology';

/** A request that cannot be met. As with a node's failure, the page shows the message. */
export class Refusal extends TopologyError {
  constructor(
    message: string,
    readonly status: 400 | 401 | 403 | 404 | 409 | 413 | 429 = 409,
  ) {
    super(message);
  }
}
