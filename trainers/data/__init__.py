"""From files to arrays: sources, meshes, voxels, views and view features."""
