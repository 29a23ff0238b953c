import type { Call } from '@cinnabar/kernel';
import type { Database } from '@cinnabar/keyspace';

export type DataCall = Call<Database>;
