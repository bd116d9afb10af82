package dev.screed.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import javax.management.JMException;
import org.junit.jupiter.api.Test;

class CompilerFocusTest {
  /** One pattern that the JVM cannot parse makes it drop them all, and say nothing. */
  @Test
  void jvmTakesTheDirectives() throws JMException {
    CompilerFocus.apply();
    try {
      assertThat(CompilerFocus.command("compilerDirectivesPrint"))
          .contains("org/apache/beam/", "Exclude:true");
    } finally {
      CompilerFocus.command("compilerDirectivesClear");
    }
  }
}
