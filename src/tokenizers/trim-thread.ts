import { answerOrders } from '../base/threads.js';
import { trimTokenizer } from './trim.js';

answerOrders((order: Parameters<typeof trimTokenizer>) => trimTokenizer(...order));
