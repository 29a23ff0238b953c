export { SentinelDriver } from './driver.ts';
export { sentinelFeatures } from './feature.ts';
