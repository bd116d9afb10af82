package dev.screed.iceberg;

import dev.screed.testing.SteppedDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/**
 * A JDBC catalog whose loads and commits are operations of the {@link SteppedDisk} that it is on.
 */
public final class WatchedCatalog extends JdbcCatalog {
  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    TableOperations real = super.newTableOps(table);
    SteppedDisk.Watcher watcher = SteppedDisk.watcherOf(properties().get("warehouse"));
    InvocationHandler watched =
        (proxy, method, arguments) -> {
          try {
            if (Set.of("refresh", "commit").contains(method.getName())) {
              watcher.before(method.getName() + " in the catalog");
            }
            Object result = method.invoke(real, arguments);
            if (method.getName().equals("commit")) {
              watcher.after("commit in the catalog");
            }
            return result;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (TableOperations)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {TableOperations.class}, watched);
  }
}
