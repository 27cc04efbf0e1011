"""A supervised voxel classifier, whose only use is to judge the samples of other runs."""
