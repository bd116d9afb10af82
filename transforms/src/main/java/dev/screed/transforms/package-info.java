/**
 * {@link dev.screed.transforms.Compact} and its steps. The only package of the library that imports
 * Beam. It reaches table kinds through {@code table} alone.
 */
package dev.screed.transforms;
