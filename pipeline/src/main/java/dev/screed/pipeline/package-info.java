/** The program: flags in, a Beam job, and a summary and an exit code out. Not a library API. */
package dev.screed.pipeline;
