/**
 * Selection, weights and distribution, as pure functions with no I/O. Imports only {@code table},
 * and never asks which kind a table is.
 */
package dev.screed.plan;
