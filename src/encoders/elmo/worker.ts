import { answerOrders } from '../../base/threads.js';
import { readPublished } from './published.js';

answerOrders(readPublished, ({ tensors }) =>
  Object.values(tensors).map(({ values }) => values.buffer),
);
