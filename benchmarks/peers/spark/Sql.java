import java.io.IOException;
import java.util.Locale;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs each argument as a statement, and prints its rows and then the seconds that it took. */
public final class Sql {
  private Sql() {}

  public static void main(String[] statements) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("peer").getOrCreate()) {
      for (String statement : statements) {
        long start = System.nanoTime();
        for (Row row : spark.sql(statement).collectAsList()) {
          System.out.println(row.mkString("\t"));
        }
        System.out.printf(Locale.ROOT, "seconds %.2f%n", (System.nanoTime() - start) / 1e9);
      }
    }
  }
}
