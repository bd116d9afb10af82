package dev.screed.runners.spark;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;

/**
 * The entry point of {@code spark-submit}. Spark's class path has older versions of Parquet, Avro,
 * ORC and Hadoop, so this class touches none of them, and loads the program anew.
 */
public final class SparkMain {
  /** The name of the class loader that the program gets on the driver. */
  static final String LOADER = "screed";

  private SparkMain() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    ClassLoader sparks = Thread.currentThread().getContextClassLoader();
    List<URL> jars = new ArrayList<>();
    jars.add(SparkMain.class.getProtectionDomain().getCodeSource().getLocation());
    if (sparks instanceof URLClassLoader submitted) {
      jars.addAll(List.of(submitted.getURLs()));
    }
    ClassLoader own = new JarsFirst(jars, sparks);
    Thread.currentThread().setContextClassLoader(own);
    own.loadClass(SubmittedProgram.class.getName())
        .getMethod("main", String[].class)
        .invoke(null, (Object) args);
  }

  /** What {@code spark.executor.userClassPathFirst} gives the executors. */
  private static final class JarsFirst extends URLClassLoader {
    private static final String SERVICES = "META-INF/services/";

    static {
      registerAsParallelCapable();
    }

    JarsFirst(List<URL> jars, ClassLoader parent) {
      super(LOADER, jars.toArray(URL[]::new), parent);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      synchronized (getClassLoadingLock(name)) {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
          return loaded;
        }
        return hasOwn(name) ? findClass(name) : super.loadClass(name, resolve);
      }
    }

    @Override
    public URL getResource(String name) {
      URL own = findResource(name);
      return own != null ? own : super.getResource(name);
    }

    /** The providers in Spark's jars implement Spark's copy of a service, and not this one. */
    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
      boolean ownService = name.startsWith(SERVICES) && hasOwn(name.substring(SERVICES.length()));
      return ownService ? findResources(name) : super.getResources(name);
    }

    private boolean hasOwn(String className) {
      String file = className.replace('.', '/') + ".class";
      return findResource(file) != null && getPlatformClassLoader().getResource(file) == null;
    }
  }
}
