"""The broad phase's two indices: the hash grid and the sorted grid."""
