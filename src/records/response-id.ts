/** Hadoop's response ids wrap at 31 bits. A host may set a smaller modulus, of 3 or more, to keep its states few. */
const HADOOP_MODULUS = 2 ** 31;

export const nextResponseId = (id: number, modulus = HADOOP_MODULUS): number => (id + 1) % modulus;
