package dev.screed.catalog;

import dev.screed.error.Failure;
import dev.screed.error.FailureCauses;
import dev.screed.error.Secrets;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Says in one line why a catalog could not be used. */
final class CatalogErrors {
  // Several clients keep only the text of what stopped them, so the text is what is matched.
  private static final Pattern UNREACHABLE =
      Pattern.compile(
          "Connection refused|UnknownHostException|NoRouteToHost|(?i:connect(ion attempt)? timed"
              + " out)|ConnectTimeout");
  private static final Pattern DENIED =
      Pattern.compile(
          "NotAuthorizedException|ForbiddenException|AccessDenied|invalid_client|Status Code:"
              + " 40[13]|authentication failed|Access denied");
  private static final Pattern NO_CLASS =
      Pattern.compile("ClassNotFoundException|NoClassDefFoundError|No suitable driver");

  private CatalogErrors() {}

  static Failure explain(CatalogFile file, Throwable thrown) {
    String trace = ExceptionUtils.getStackTrace(thrown);
    String uri = file.properties().get("uri");
    String catalog = uri == null ? "the catalog" : "the catalog at " + uri;
    String cause = Failure.describe(thrown).replaceFirst("\\.$", "");
    String line;
    if (UNREACHABLE.matcher(trace).find()) {
      line =
          "%s or its store does not answer (%s). Check the addresses in %s, and that the servers"
              + " are up.";
    } else if (DENIED.matcher(trace).find()) {
      line = "%s or its store denies access (%s). Check the credentials in %s.";
    } else if (NO_CLASS.matcher(trace).find()) {
      line =
          "%s needs a class that is missing (%s). Check its name in %s, or add its jar to the class"
              + " path.";
    } else if (FailureCauses.areTransient(thrown)) {
      line =
          "%s or its store is not available now (%s). Try again, and if it lasts, check the servers"
              + " that %s names.";
    } else {
      line = "%s cannot be used (%s). Check the keys in %s.";
    }
    return new Failure(
        Secrets.hide(line.formatted(catalog, cause, file.location())), Secrets.hide(thrown));
  }
}
