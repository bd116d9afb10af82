/** What differs by runner: settings and shard placement. Imports the library's API and Beam. */
package dev.screed.runners;
