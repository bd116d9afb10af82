/** Replaces files in a folder so that a kill or a second run neither loses nor doubles them. */
package dev.screed.directory.swap;
