import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** The same job as count_words.py. With --fail-once, its first attempt throws. */
public class CountWords {
  private static List<String> wordsIn(String file) throws Exception {
    return List.of(Files.readString(Path.of(file)).trim().split("\\s+"));
  }

  public static void main(String[] args) throws Exception {
    if (List.of(args).contains("--fail-once") && System.getenv("CONTAINER_ID").contains("_01_")) {
      throw new IllegalStateException("The first attempt fails on purpose.");
    }
    try (JavaSparkContext spark = new JavaSparkContext()) {
      JavaRDD<Integer> copies = spark.parallelize(List.of(0, 1, 2, 3), 4);
      Map<String, Integer> counts = copies
          .flatMap(copy -> {
            List<String> unwanted = wordsIn("lists/stop.txt");
            return wordsIn("words.txt").stream().filter(word -> !unwanted.contains(word)).iterator();
          })
          .mapToPair(word -> new Tuple2<>(word, 1))
          .reduceByKey(Integer::sum)
          .collectAsMap();
      Set<String> nodes = new TreeSet<>(copies.map(copy -> System.getenv("NM_PORT")).collect());
      new ObjectMapper().writeValue(Path.of(args[0]).toFile(), Map.of("counts", counts, "nodes", nodes));
    }
  }
}
