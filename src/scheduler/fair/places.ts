import { ANY_HOST } from '../../records/ask.ts';
import type { Node } from '../common/model.ts';
import { nodesInOrder } from '../common/nodes.ts';
import type { FSState } from './state.ts';

/** The nodes of a host, of a rack or of `*`, in the order of their ids. */
export function nodesAt(state: FSState, place: string): readonly Node[] {
  if (!state.places) {
    state.places = new Map();
    for (const node of nodesInOrder(state)) {
      for (const name of new Set([node.info.host, node.info.rack, ANY_HOST])) {
        if (!state.places.get(name)?.push(node)) state.places.set(name, [node]);
      }
    }
  }
  return state.places.get(place) ?? [];
}
