import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;

/** The manual's `job.jar`. */
public class Main {
  public static void main(String[] args) {
    try (JavaSparkContext spark = new JavaSparkContext()) {
      int sum = spark.parallelize(List.of(1, 2, 3), 2).reduce(Integer::sum);
      if (sum != 6) throw new AssertionError(sum);
    }
  }
}
