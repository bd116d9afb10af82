package dev.screed.error;

import java.nio.channels.ClosedByInterruptException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells from an exception's causes what is worth doing about it. */
public final class FailureCauses {
  private static final int DEEPEST = 50;

  /** By name, since a store's or a catalog's library may not be on the class path. */
  private static final Set<String> PASSING =
      Set.of(
          "SocketException",
          "SocketTimeoutException",
          "NoHttpResponseException",
          "ConnectionClosedException",
          "SQLTransientException",
          "SQLRecoverableException",
          "TTransportException",
          "RetriableException",
          "StandbyException",
          "SafeModeException",
          "BlockMissingException",
          "ServiceFailureException",
          "ServiceUnavailableException",
          "AWSServiceThrottledException",
          "AWSStatus500Exception",
          "AWSNoResponseException",
          "ApiCallTimeoutException",
          "ApiCallAttemptTimeoutException");

  private static final Set<String> MISSING =
      Set.of(
          "FileNotFoundException",
          "NoSuchFileException",
          "NotFoundException",
          "NoSuchKeyException");

  /** The libraries that have one exception for every answer say which it was in these words. */
  private static final Pattern PASSING_ANSWER =
      Pattern.compile("(Status Code|\\(code): (429|50[0234])\\b|\\[SQLITE_BUSY");

  /** PostgreSQL's SQL states for a server that stops, has crashed, starts or is full. */
  private static final Pattern PASSING_STATE = Pattern.compile("57P0[123]|53300");

  private static final Pattern DENIED = Pattern.compile("AccessDenied|Status Code: 403");

  private FailureCauses() {}

  /** Whether a store or a catalog failed in a way that may be over in a moment. */
  public static boolean areTransient(Throwable thrown) {
    return chain(thrown).anyMatch(FailureCauses::isPassing);
  }

  private static boolean isPassing(Throwable cause) {
    return isOneOf(PASSING, cause)
        || (cause instanceof SQLException sql
            && PASSING_STATE.matcher(String.valueOf(sql.getSQLState())).matches())
        || PASSING_ANSWER.matcher(String.valueOf(cause.getMessage())).find();
  }

  private static boolean isOneOf(Set<String> classNames, Throwable cause) {
    return Stream.<Class<?>>iterate(cause.getClass(), Objects::nonNull, Class::getSuperclass)
        .anyMatch(type -> classNames.contains(type.getSimpleName()));
  }

  /** Whether S3 refused for lack of a right. */
  public static boolean areDenial(Throwable thrown) {
    return chain(thrown).anyMatch(cause -> DENIED.matcher(cause.toString()).find());
  }

  /** Whether a file was not there. */
  public static boolean areMissingFile(Throwable thrown) {
    return chain(thrown).anyMatch(cause -> isOneOf(MISSING, cause));
  }

  /** Whether the thread was interrupted, which is how a runner cancels its work. */
  public static boolean areInterrupt(Throwable thrown) {
    return chain(thrown)
        .anyMatch(
            e -> e instanceof InterruptedException || e instanceof ClosedByInterruptException);
  }

  private static Stream<Throwable> chain(Throwable thrown) {
    return Stream.iterate(thrown, Objects::nonNull, FailureCauses::behind).limit(DEEPEST);
  }

  private static @Nullable Throwable behind(Throwable thrown) {
    return thrown instanceof Secrets.Retold retold ? retold.original() : thrown.getCause();
  }
}
