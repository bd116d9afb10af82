/** Files on any store that Hadoop reaches, and catalog files. Imports only {@code table}. */
package dev.screed.store;
