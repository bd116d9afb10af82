/** Settings for Dataflow. Only this module has Google's libraries. */
package dev.screed.runners.dataflow;
